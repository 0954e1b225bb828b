"""`python -m scenes` is the `animats` command."""

from scenes.cli.main import main

if __name__ == "__main__":
    main()
