"""The entry point of the `xwins` command."""

import signal


def main() -> None:
    # KeyboardInterrupt during an import or at exit can surface as any traceback. So SIGINT
    # terminates the process, except while a subcommand runs and may need to clean up.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    from xwins import cli

    cli.main()


if __name__ == "__main__":
    main()
