"""The entry point of the `probalg` command."""

import gc


def run() -> None:
    # What is imported lives until the end, so collecting among it only slows the start.
    gc.disable()
    from probalg.cli import main

    gc.freeze()
    gc.enable()
    main(prog_name="probalg")


if __name__ == "__main__":
    run()
