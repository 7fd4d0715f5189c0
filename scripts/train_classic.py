"""Train the shipped `classic` model."""

from model_release import train_mpqa_model

train_mpqa_model("classic", __doc__, scorer="classic")
