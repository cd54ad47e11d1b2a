version: 1
target: htp-v68
extends: htp-v69
about: "Generation v68: no 16-bit weights, and no float"
socs: [SM8350, QCM6490, SA8295]

facts:
  - id: float-unit
    says: This generation has no float unit, so a graph with a float op does not compile for it.
    no_float: true
    evidence: {level: documented, source: "ONNX Runtime's QNN tests, and public errata for the SC8280XP"}
