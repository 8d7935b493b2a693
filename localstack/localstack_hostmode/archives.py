"""Unpacks each zip from S3 once, however many functions and stacks use it.

LocalStack would download it, upload it to a bucket of its own, and download it again.
"""

import base64
import dataclasses
import functools
import hashlib
import io
import os
import shutil
import tempfile
import uuid
import zipfile
from collections.abc import Callable
from pathlib import Path

from botocore.exceptions import ClientError
from localstack import config
from localstack.aws.connect import connect_to
from localstack.services.lambda_ import provider
from localstack.services.lambda_.invocation.lambda_models import ArchiveCode, S3Code
from localstack.utils.files import chmod_r


@dataclasses.dataclass(frozen=True)
class _BorrowedCode(S3Code):
    """Names the user's own object, which must outlive the function."""

    def destroy(self) -> None:
        self.destroy_cached()


@functools.cache
def _unpack(bucket: str, key: str, etag: str) -> tuple[Path, str, int]:
    data = connect_to().s3.get_object(Bucket=bucket, Key=key, IfMatch=etag)["Body"].read()
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        size = sum(entry.file_size for entry in archive.infolist())
        if size >= config.LAMBDA_LIMITS_CODE_SIZE_UNZIPPED:
            raise zipfile.LargeZipFile
        folder = tempfile.mkdtemp(prefix="code-")
        archive.extractall(folder)
    chmod_r(folder, 0o755)
    return Path(folder), base64.b64encode(hashlib.sha256(data).digest()).decode(), len(data)


def _store(
    original: Callable[..., ArchiveCode],
    archive_bucket: str,
    archive_key: str,
    archive_version: str | None,
    function_name: str,
    region_name: str,
    account_id: str,
) -> ArchiveCode:
    source = (archive_bucket, archive_key, archive_version)
    if archive_version:
        return original(*source, function_name, region_name, account_id)
    try:
        etag = connect_to().s3.head_object(Bucket=archive_bucket, Key=archive_key)["ETag"]
        folder, digest, size = _unpack(archive_bucket, archive_key, etag)
    except (ClientError, zipfile.BadZipFile, zipfile.LargeZipFile):
        # It words the refusal as AWS does.
        return original(*source, function_name, region_name, account_id)
    code = _BorrowedCode(f"{function_name}-{uuid.uuid4()}", account_id, *source, digest, size)
    shutil.copytree(folder, code.get_unzipped_code_location(), copy_function=os.link)
    return code


def unpack_once() -> None:
    provider.store_s3_bucket_archive = functools.partial(_store, provider.store_s3_bucket_archive)
