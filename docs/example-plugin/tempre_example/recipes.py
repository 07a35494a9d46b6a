import re
from itertools import combinations

import tempre

STEPS = tempre.Scheme(
    "steps",
    meanings={
        "EARLIER": "source.start < target.start",
        "LATER": "source.start > target.start",
        "MEANWHILE": "source.start = target.start",
    },
    inverses={"EARLIER": "LATER", "MEANWHILE": "MEANWHILE"},
)

# The number after a verb is its place in the order of work.
RECIPES = {
    "train": [
        "Rinse/1 the rice, then boil/2 it. Meanwhile fry/2 an onion. Serve/3 hot.",
        "Fry/2 the leeks after you chop/1 them. Then season/3 and serve/4 them.",
        "Boil/1 the pasta while you grate/1 the cheese. Then mix/2 and serve/3 them.",
        "Before you bake/3 the pears, rinse/1 them and then peel/2 them. Serve/4 warm.",
        "Chop/1 the herbs. Meanwhile melt/1 the butter. Season/3 after you mix/2 them.",
        "Peel/1 the beets, then bake/2 them while you boil/2 the eggs. Serve/3 cold.",
    ],
    "dev": [
        "Boil/2 the beans after you rinse/1 them. Meanwhile chop/2 a chilli. Serve/3 hot.",
        "Grate/1 a carrot while you melt/1 the butter. Then mix/2 and bake/3 them.",
    ],
    "test": [
        "Peel/1 the prawns, then fry/2 them while you boil/2 the noodles. Serve/3 at once.",
        "Before you mix/2 the salad, chop/1 the nuts. Then season/3 and serve/4 it.",
    ],
}


class Recipes(tempre.Corpus):
    """Ten model-labelled recipes, with the order of their steps."""

    scheme = STEPS
    notice = "Ten recipes are too few for any score to mean much."

    def load(self):
        return {
            split: [document(f"{split}-{n}", recipe) for n, recipe in enumerate(recipes)]
            for split, recipes in RECIPES.items()
        }


def document(name, recipe):
    events, places = [], {}
    for n, verb in enumerate(re.finditer(r"(\w+)/(\d)", recipe)):
        start = verb.start() - 2 * n  # Each earlier mark takes two characters out of the text.
        events.append(tempre.Mention(f"e{n}", start, start + len(verb[1])))
        places[f"e{n}"] = int(verb[2])
    pairs = [tempre.Pair(a, b, label(places[b] - places[a])) for a, b in combinations(places, 2)]
    return tempre.Document(name, re.sub(r"/\d", "", recipe), events, pairs)


def label(gap):
    return "EARLIER" if gap > 0 else "LATER" if gap < 0 else "MEANWHILE"
