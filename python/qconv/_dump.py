"""Makes a QDQ model show its quantized tensors, and saves them as qnn-net-run would."""

from __future__ import annotations

import os
import re
import tempfile
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qconv.errors import InputError

if TYPE_CHECKING:
    from qconv._files import Arrays

MOST_NAME_BYTES = 255


def computed_names(graph: Any) -> set[str]:
    """What depends on an input. ONNX lists a node after its operands."""
    names = {port.name for port in graph.input} - {weight.name for weight in graph.initializer}
    for node in graph.node:
        if names.intersection(node.input):
            names.update(node.output)
    return names


def expose_tensors(model: Any) -> dict[str, str]:
    """Give each quantized activation an output. Returns those, by the tensors' names."""
    from onnx import helper

    graph = model.graph
    computed = computed_names(graph) - {port.name for port in graph.input}
    outputs = {port.name for port in graph.output}
    taken = computed | {value.name for value in (*graph.input, *graph.initializer)}
    readers = {n.input[0]: n.output[0] for n in graph.node if n.op_type == "DequantizeLinear"}
    shown = {}
    for node in list(graph.node):
        if node.op_type != "QuantizeLinear" or node.input[0] not in computed:
            continue
        tensor = output = readers.get(node.output[0], node.input[0])
        if tensor not in outputs:
            # A DQ of its own, as the provider fuses an op only with DQs that nothing else reads.
            while output in taken:
                output += "_shown"
            taken.add(output)
            operands = [node.output[0], *node.input[1:]]
            reader = helper.make_node("DequantizeLinear", operands, [output], domain=node.domain)
            reader.attribute.extend(a for a in node.attribute if a.name in ("axis", "block_size"))
            graph.node.append(reader)
            graph.output.add().name = output
        shown[tensor] = output
    return shown


def check_is_free(folder: Path) -> None:
    """Files of an earlier run would pass for this one's."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} is not an empty folder; remove it, or name another")
    if not folder.resolve().parent.is_dir():
        raise InputError(f"{folder}: its parent folder does not exist")


def write_dump(tensors: Arrays, folder: Path) -> list[str]:
    """Write Result_N/NAME.raw, all or nothing. Returns the tensors that have no usable name."""
    files = {tensor: re.sub(r"[/\x00-\x1f]", "_", tensor) + ".raw" for tensor in tensors}
    claims = Counter(files.values())
    unnamed = [
        t for t, f in files.items() if claims[f] > 1 or len(os.fsencode(f)) > MOST_NAME_BYTES
    ]
    with tempfile.TemporaryDirectory(prefix=".qconv-", dir=folder.resolve().parent) as scratch:
        draft = Path(scratch) / "dump"
        draft.mkdir()
        for tensor in files.keys() - unnamed:
            for number, sample in enumerate(tensors[tensor]):
                result = draft / f"Result_{number}"
                result.mkdir(exist_ok=True)
                (result / files[tensor]).write_bytes(sample.astype("<f4").tobytes())
        draft.replace(folder.resolve())
    return unnamed
