"""ARPA files, the text format of KenLM, SRILM and IRSTLM."""

NEVER = -99.0  # ARPA's log10 of zero
