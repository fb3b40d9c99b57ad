"""Exact indices and sizes hold at one size only, so a model that has them must insist on it."""

import onnx

from halfpixel._audit.ranges import Shapes
from halfpixel._audit.subject import Subject
from halfpixel._model.inference import Inference, Site
from halfpixel._model.inputs import Inputs, required_inputs, text_of
from halfpixel._onnx.tensors import declared_shape


def lengths_of(site: Site) -> list[tuple[int, int]]:
    """Before and after, for each axis. Empty if they are not known."""
    try:
        return list(zip(site.data.shape or [], site.resized_shape(), strict=True))
    except (TypeError, ValueError):
        return []


class Pinning:
    """Sites go by their index."""

    def __init__(self, subject: Subject, shapes: Shapes, has_ranges: bool) -> None:
        graph = subject.model.graph
        self._has_ranges = has_ranges
        self._inputs = Inputs(graph, shapes).tensors
        self._as_declared = Inference(subject.model, subject.path.parent).sites
        self._as_given = subject.infer(shapes)
        self._in_larger_batch = subject.infer(
            {
                name: [shape[0] + ((declared_shape(info) or [-1])[0] < 0), *shape[1:]]
                for name, info in required_inputs(graph).items()
                if (shape := self._inputs[name].shape)
            }
        )
        self._first_axes: set[int] = set()  # From which each site needs the inputs pinned.

    def obstacle(self, index: int) -> str:
        """Why the site's shape cannot be relied on, if it cannot."""
        if not self._as_given[index].is_steady:
            return "its loop may change its shape"
        if self._as_declared[index].is_resolved:
            return ""
        if not self._as_given[index].is_resolved:
            return "its shape is known only by running the model"
        return "--shape has ranges" if self._has_ranges else ""

    def on_constants(self, index: int) -> Site | None:
        """The site, if all its inputs are constants at shapes that can be relied on."""
        site = self._as_given[index]
        is_constant = all(each.value for each in site.inputs if each)
        return site if is_constant and not self.obstacle(index) else None

    def passes_batch(self, index: int) -> bool:
        """Whether a larger batch changes the site's first axis alone, which it does not resize."""
        given, larger = lengths_of(self._as_given[index]), lengths_of(self._in_larger_batch[index])
        return (
            given != larger
            and given[1:] == larger[1:]
            and all(each and each[0][0] == each[0][1] for each in (given, larger))
        )

    def rely_on(self, index: int, takes_any_batch: bool) -> None:
        if not self._as_declared[index].is_resolved:
            same = lengths_of(self._as_given[index]) == lengths_of(self._in_larger_batch[index])
            self._first_axes.add(1 if takes_any_batch or same else 0)

    def rely_on_scales(self, index: int) -> None:
        """Those that the graph computes may enlarge one input and shrink another."""
        if not all(each.value for each in self._as_declared[index].inputs[1:] if each):
            if obstacle := self.obstacle(index):
                raise ValueError(
                    f"the scales of {self._as_given[index].name} may change: {obstacle}"
                )
            self.rely_on(index, self.passes_batch(index))

    def apply(self, graph: onnx.GraphProto) -> list[str]:
        """Returns the inputs that changed."""
        changed = []
        for name, info in required_inputs(graph).items() if self._first_axes else ():
            before, axes = text_of(info), info.type.tensor_type.shape.dim
            for axis, length in enumerate(self._inputs[name].shape or []):
                if axis == len(axes):
                    axes.add()
                if axis >= min(self._first_axes):
                    axes[axis].dim_value = length
            if text_of(info) != before:
                changed.append(text_of(info))
        return changed
