"""Render a model's card: what it predicts, its licence terms, its training data, and the command that made it."""

from opinor.formatting import format_count
from opinor.models.manifest import ModelBundle


def render_model_card(model: ModelBundle) -> str:
    training, outputs = model.training, model.options.get("outputs")
    item_counts = [
        format_count(training[key], key[:-1]) for key in ("opinions", "judgments", "statements") if training.get(key)
    ]
    lines = [
        f"# An Opinor model ({model.scorer} scorer)",
        "",
        "It finds opinion expressions in English sentences, with their sources.",
        *([f"It also predicts: {', '.join(outputs)}."] if outputs else []),
        "",
        "## Terms",
        "",
        *training["terms"],
        "",
        "## Data",
        "",
        f"Trained on {format_count(training['documents'], 'document')}, with {', '.join(item_counts)}.",
        _describe_tuning(model),
    ]
    if training.get("distilled_words"):
        lines.append(
            f"It was also trained on {training['distilled_words']:,} words that its teacher, a model, labelled."
        )
    if model.scorer == "classic":
        lines.append("The model contains words and word pairs from its training texts.")
    return "\n".join([*lines, "", "## Command", "", f"    {training['command']}", ""])


def _describe_tuning(model: ModelBundle) -> str:
    training, subject = model.training, "The decoder's coefficients and the confidence were"
    if training["development_documents"]:
        return f"{subject} fitted on {training['development_documents']:,} other documents."
    if model.scorer == "classic":
        return f"{subject} fitted by cross-validation on the same documents."
    if training["held_out_documents"]:
        return f"{subject} fitted on {training['held_out_documents']:,} of them, which were held out from training."
    return f"{subject} not fitted: there were too few documents to hold any out."
