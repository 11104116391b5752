"""Three studies of meaning and memory, reproduced claim by claim."""
