version: 1
target: htp-v68
extends: htp-v69
about: "Generation v68: no 16-bit weights, and on most chips no float"

facts:
  - id: float-unit
    says: Most chips of this generation have no float unit, so a graph with a float op does not compile.
    no_float: true
    evidence: {level: documented, source: "ONNX Runtime's QNN tests, and public errata for the SC8280XP"}
