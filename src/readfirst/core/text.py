"""Text as people save it."""


def decode(data: bytes) -> str:
    """UTF-8, or UTF-16 with a BOM. The BOM goes, CRLF becomes LF and bad bytes become U+FFFD."""
    codec = "utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8"
    return data.decode(codec, "replace").removeprefix("\ufeff").replace("\r\n", "\n")
