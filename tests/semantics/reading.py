from probalg.syntax import read, read_model


def problem(model, *texts):
    """The resolved expressions, and then the assumptions that they were read against."""
    found = read(read_model(model), expressions=list(texts))
    return *found.expressions, found.assumptions


def chain(length):
    return " -> ".join(f"X{i}" for i in range(1, length + 1))
