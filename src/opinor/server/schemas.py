"""The request and response bodies, from which the OpenAPI description is generated."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Discriminator, Field, Tag

from opinor.document import Document, Kind, Polarity
from opinor.pipeline.authors import get_author

MAX_TEXTS = 10_000


class TextInput(BaseModel):
    model_config = ConfigDict(extra="forbid")  # a misspelled option must not be ignored silently

    text: str = Field(examples=["Ines Varga spoke last. She criticized the toll."])
    id: str | int | None = Field(None, description="Returned as a string. Default: the text's position, from 1.")
    author: str | None = Field(None, description="The `holder` of the author's own rows. Returned in `meta`.")
    meta: dict[str, Any] = Field(default_factory=dict, description="Your own fields, which are returned.")

    def to_document(self, position: int, author_column: str | None, default_author: str | None = None) -> Document:
        """The author goes in the key of `meta` that the extractor reads."""
        author = self.author or (None if get_author(self.meta, author_column) else default_author)
        meta = self.meta | {author_column or "author": author} if author else self.meta
        return Document(str(position if self.id is None else self.id), self.text, meta=meta)


class RequestOptions(BaseModel):
    model_config = ConfigDict(extra="forbid")

    statements: bool | None = Field(None, description="Include factual reported speech. Default: the server's.")
    judgments: bool | None = Field(None, description="Include evaluative wording. Default: the server's.")
    min_confidence: float | None = Field(
        None, ge=0, le=1, description="Omit rows with a lower confidence. Default: the server's."
    )


class ExtractRequest(RequestOptions, TextInput):
    pass


# With a discriminator, an invalid item yields one validation error, not one for each member of the union.
_BatchItem = Annotated[
    Annotated[str, Tag("string")] | Annotated[TextInput, Tag("object")],
    Discriminator(lambda item: "object" if isinstance(item, dict) else "string"),
]


class BatchRequest(RequestOptions):
    texts: list[_BatchItem] = Field(max_length=MAX_TEXTS, examples=[["Local fishermen oppose the charge."]])
    author: str | None = Field(None, description="The author of each text that does not name its own.")

    def to_documents(self, author_column: str | None) -> list[Document]:
        inputs = (TextInput.model_construct(text=item) if isinstance(item, str) else item for item in self.texts)
        return [item.to_document(position, author_column, self.author) for position, item in enumerate(inputs, 1)]


# The record models only document what `Document.to_dict` returns. A test compares their fields with a response.
class SpanRecord(BaseModel):
    start: int = Field(description="The offset of the first character, in code points from 0.")
    end: int = Field(description="The offset after the last character.")
    text: str = Field(description="The text between the offsets.")


class TargetRecord(SpanRecord):
    entity: str | None = Field(description="The document's best name for whom or what the target concerns.")


class OpinionRecord(BaseModel):
    kind: Kind = Field(description="An attributed opinion, a factual statement, or a judgment by whoever is speaking.")
    expression: SpanRecord = Field(description="The words that express it.")
    source: SpanRecord | None = Field(description="The words that name the holder; null if the sentence has none.")
    targets: list[TargetRecord] | None = Field(description="What it is about; null if the model predicts no targets.")
    polarity: Polarity | None = Field(description="The stance after negation; null if the model predicts none.")
    holder: str | None = Field(description="The document's best name for who holds it; null if that is unknown.")
    by_author: bool = Field(description="Whether the holder is the document's author.")
    via: list[str] | None = Field(description="Who reports it, outermost first.")
    confidence: float | None = Field(description="The probability that holder, target and polarity are all correct.")


class DocumentRecord(BaseModel):
    id: str = Field(description="The request's `id`, or the text's position from 1.")
    text: str = Field(description="The request's text, unchanged. All offsets index it.")
    meta: dict[str, Any] = Field(description="The request's `meta`, with its `author` if it has one.")
    opinions: list[OpinionRecord] = Field(description="The rows, ordered by the start of their expressions.")
    error: str | None = Field(description="Why this text failed; null if it did not.")


class BatchResponse(BaseModel):
    documents: list[DocumentRecord] = Field(description="One record per text, in order. A failed one has `error` set.")


class HealthResponse(BaseModel):
    status: Literal["ok"] = "ok"
    version: str
    waiting: int = Field(description="The number of requests in the queue.")
    max_waiting: int
    max_bytes: int
    max_texts: int = MAX_TEXTS


class ErrorResponse(BaseModel):
    detail: str = Field(description="The cause of the error, and how to correct it.")
