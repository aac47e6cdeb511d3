"""The `sentpos` command, and `python -m sentpos`."""

import os
import signal


def main() -> None:
    """Start the command line. While its libraries load, Ctrl-C has nothing to tidy up."""
    signal.signal(signal.SIGINT, lambda *_: os._exit(130))
    from sentpos import cli

    cli.main()


if __name__ == "__main__":
    main()
