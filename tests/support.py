"""What several test modules share."""

# A real pretrained BERT that is small enough to be quick.
TINY_ENCODER = "google/bert_uncased_L-2_H-128_A-2"
QUICK = {
    "scorer.encoder": TINY_ENCODER,
    "scorer.hidden": 16,
    "train.epochs": 3,
    "train.ssvm_epochs": 1,
}


def as_flags(settings):
    return [word for key, value in settings.items() for word in ("--set", f"{key}={value}")]
