import ssl

import trustme


def serving_context(authority_file):
    """For the stand-in. A client trusts it when SSL_CERT_FILE names the file, which is written here."""
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(authority_file)
    return context
