"""`python -m sentpos`."""

from sentpos.cli import main

main()
