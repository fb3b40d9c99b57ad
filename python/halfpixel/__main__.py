"""`python -m halfpixel` is the command line."""

from halfpixel._cli import main

if __name__ == "__main__":
    main()
