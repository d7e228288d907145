import io
import zipfile


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    """Keys are names or ZipInfo objects."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()
