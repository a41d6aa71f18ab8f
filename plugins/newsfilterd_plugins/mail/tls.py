"""TLS for an account's servers. The certificate and the host name are always verified."""

import ssl

from newsfilterd.api import Account, NewsfilterdError


def tls_context(account: Account) -> ssl.SSLContext:
    """Trust the account's `ca_file` if it has one, and otherwise the system's authorities."""
    try:
        context = ssl.create_default_context(cafile=account.ca_file)
    except OSError as error:
        problem = (
            "it holds no PEM certificate" if isinstance(error, ssl.SSLError) else error.strerror
        )
        raise NewsfilterdError(
            f"accounts.{account.name}.ca_file: cannot use {account.ca_file}: {problem}"
        ) from None
    if account.ca_file:
        # The file may hold the server's own certificate, home-made and short of what RFC 5280 asks.
        context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return context


def explain_tls(error: ssl.SSLError, account: Account, scheme: str) -> str:
    """Say why a handshake failed, and how to mend it. `scheme` is `imap` or `smtp`."""
    if isinstance(error, ssl.SSLCertVerificationError):
        return (
            f"its certificate is not trusted ({error.verify_message}); check the host name, "
            f"or for a server of your own set accounts.{account.name}.ca_file"
        )
    return (
        f"TLS failed ({error.reason or error}); check the port: "
        f"{scheme}s:// starts with TLS, and {scheme}:// uses STARTTLS"
    )
