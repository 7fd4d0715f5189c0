"""Train the shipped `mpqa` model. An interrupted run resumes."""

from model_release import train_mpqa_model

from opinor.neural.train.config import NeuralTrainingConfig

train_mpqa_model("mpqa", __doc__, scorer="neural", config=NeuralTrainingConfig(initial_model="roberta"))
