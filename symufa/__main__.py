"""`python -m symufa` is the command `symufa`."""

from symufa._cli import main

if __name__ == "__main__":
    main()
