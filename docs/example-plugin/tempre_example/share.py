import numpy as np
from pydantic import Field

import tempre


class Share(tempre.ConstraintSet):
    """A prior: at most a certain share of a document's pairs have a certain label."""

    class Options(tempre.ConstraintSet.Options):
        label: str = "VAGUE"
        """The label to ration."""
        most: float = Field(0.5, ge=0, le=1)
        """The largest share of the pairs that may have it."""

    def review(self, documents, scheme):
        if self.options.label not in scheme.labels():
            raise tempre.TempreError(f"Set share.label to one of: {', '.join(scheme.labels())}.")

    def constraints(self, graph):
        pairs = graph.variables()
        pairs = pairs[pairs < graph.listed]
        counted = np.array(graph.scheme.labels()) == self.options.label
        yield tempre.LinearRows.at_most(pairs, counted, self.options.most * len(pairs))
