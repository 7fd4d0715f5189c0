from opinor.classic.serialization import load_role_labeller
from opinor.classic.train.srl import evaluate_role_labeller, read_propbank, train_role_labeller


def test_shipped_and_newly_trained_labellers_reach_their_f1_on_propbank(data):
    examples = read_propbank(data / "propbank-ewt" / "test.jsonl")
    assert evaluate_role_labeller(examples, load_role_labeller())["A0"].f1 > 85
    assert evaluate_role_labeller(examples[1::2], train_role_labeller(examples[::2]))["A0"].f1 > 70
