"""The worker process: embeds R and answers pickled calls on its standard streams until they close."""

import os
import pickle
import sys
from typing import Any

import numpy as np

# Errors come back as values: rpy2 would print them and lose the message's encoding.
GUARDED_CALL = """function(source, arguments) tryCatch(
  list(TRUE, do.call(eval(parse(text = source, keep.source = FALSE), globalenv()), arguments, quote = TRUE)),
  error = function(e) list(FALSE, conditionMessage(e)))"""


def to_r(r: Any, message: tuple[Any, ...]) -> Any:
    kind, *parts = message
    if kind == "null":
        return r.NULL
    if kind in ("frame", "list"):
        items = r.ListSexpVector([to_r(r, part) for part in parts[1]])
        items.names = r.StrSexpVector(parts[0])
        return r.baseenv["list2DF"](items) if kind == "frame" else items
    if kind == "character":
        return r.StrSexpVector([r.NA_Character if text is None else text for text in parts[0]])
    vector_type = r.IntSexpVector if kind in ("integer", "logical") else r.FloatSexpVector
    vector = vector_type.from_memoryview(memoryview(np.array(parts[0]))) if len(parts[0]) else vector_type([])
    if kind == "matrix":
        return r.baseenv["matrix"](vector, *parts[1])
    return r.baseenv["as.logical"](vector) if kind == "logical" else vector


def from_r(r: Any, value: Any) -> tuple[Any, ...]:
    if value is r.NULL or value.typeof == r.RTYPES.NILSXP:
        return ("null",)
    base = r.baseenv
    if "factor" in value.rclass:
        value = base["as.character"](value)
    if value.typeof == r.RTYPES.VECSXP:
        names = base["names"](value)
        labels = None if names.typeof == r.RTYPES.NILSXP else from_r(r, names)[1]
        kind = "frame" if "data.frame" in value.rclass else "list"
        return (kind, labels, [from_r(r, part) for part in value])
    if value.typeof == r.RTYPES.STRSXP:
        texts, absent = base["enc2utf8"](value), base["is.na"](value)
        return ("character", [None if gap else text for text, gap in zip(texts, absent, strict=True)])
    if value.typeof not in (r.RTYPES.REALSXP, r.RTYPES.INTSXP, r.RTYPES.LGLSXP):
        raise TypeError(f"R returned a {value.rclass[0]}; only vectors, lists and data frames can cross.")
    if base["is.matrix"](value)[0]:
        return ("matrix", from_r(r, base["as.double"](value))[1], tuple(base["dim"](value)))
    if value.typeof == r.RTYPES.REALSXP:
        doubles = np.array(base["as.double"](value).memoryview() if len(value) else [], dtype=float)
        # R's NA is a signalling NaN, on which NumPy would warn.
        doubles[np.isnan(doubles)] = np.nan
        return ("double", doubles)
    integers = np.array(base["as.integer"](value).memoryview() if len(value) else [], dtype=np.int32)
    return ("integer" if value.typeof == r.RTYPES.INTSXP else "logical", integers)


def main() -> None:
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # R must neither read the requests nor print among the answers.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)

    import rpy2.rinterface as r

    r.initr(interactive=False)
    guarded = r.baseenv["eval"](r.parse(GUARDED_CALL))
    answer: tuple[bool, Any] = (True, ("null",))
    while True:
        pickle.dump(answer, answers, protocol=pickle.HIGHEST_PROTOCOL)
        answers.flush()
        try:
            source, arguments = pickle.load(requests)
        except EOFError:
            sys.exit()
        succeeded, value = guarded(source, r.ListSexpVector([to_r(r, argument) for argument in arguments]))
        try:
            answer = (True, from_r(r, value)) if succeeded[0] else (False, value[0])
        except TypeError as error:
            answer = (False, str(error))


if __name__ == "__main__":
    main()
