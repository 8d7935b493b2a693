"""Stands in for the `bootstrap` of Lambda's Python runtimes. It runs as a script of its own."""

import decimal
import importlib
import json
import logging
import os
import sys
import time
import traceback
from collections.abc import Callable
from http.client import HTTPConnection, HTTPMessage

type Handler = Callable[[object, "Context"], object]


class Context:
    def __init__(self, headers: HTTPMessage) -> None:
        self.aws_request_id = headers["Lambda-Runtime-Aws-Request-Id"]
        self.invoked_function_arn = headers["Lambda-Runtime-Invoked-Function-Arn"]
        self.function_name = os.environ.get("AWS_LAMBDA_FUNCTION_NAME")
        self.function_version = os.environ.get("AWS_LAMBDA_FUNCTION_VERSION")
        self.memory_limit_in_mb = os.environ.get("AWS_LAMBDA_FUNCTION_MEMORY_SIZE")
        self.log_group_name = os.environ.get("AWS_LAMBDA_LOG_GROUP_NAME")
        self.log_stream_name = os.environ.get("AWS_LAMBDA_LOG_STREAM_NAME")
        self.identity = None
        self.client_context = None
        self._deadline_ms = int(headers.get("Lambda-Runtime-Deadline-Ms", 0))

    def get_remaining_time_in_millis(self) -> int:
        return max(self._deadline_ms - int(time.time() * 1000), 0)


class RuntimeFault(Exception):
    """An error that Lambda names itself, where the handler raised none."""

    def __init__(self, name: str, message: str) -> None:
        super().__init__(message)
        self.error_type = f"Runtime.{name}"


def load_handler(name: str) -> Handler:
    module_name, _, function_name = name.replace("/", ".").rpartition(".")
    if not module_name:
        raise RuntimeFault("MalformedHandlerName", f"Bad handler '{name}'")
    try:
        module = importlib.import_module(module_name)
    except ImportError as error:
        message = f"Unable to import module '{module_name}': {error}"
        raise RuntimeFault("ImportModuleError", message) from error
    except SyntaxError as error:
        message = f"Syntax error in module '{module_name}': {error}"
        raise RuntimeFault("UserCodeSyntaxError", message) from error
    handler: Handler | None = getattr(module, function_name, None)
    if handler is None:
        message = f"Handler '{function_name}' missing on module '{module_name}'"
        raise RuntimeFault("HandlerNotFound", message)
    return handler


def marshal(result: object) -> str:
    def convert(value: object) -> float:
        if isinstance(value, decimal.Decimal):
            return float(value)
        raise TypeError(f"Object of type {type(value).__name__} is not JSON serializable")

    try:
        return json.dumps(result, default=convert)
    except (TypeError, ValueError) as error:
        raise RuntimeFault("MarshalError", f"Unable to marshal response: {error}") from error


def describe(error: Exception, context: Context) -> str:
    error_type = error.error_type if isinstance(error, RuntimeFault) else type(error).__name__
    return json.dumps(
        {
            "errorType": error_type,
            "errorMessage": str(error),
            "requestId": context.aws_request_id,
            "stackTrace": traceback.format_tb(error.__traceback__),
        }
    )


def main() -> None:
    sys.path.insert(0, os.environ["LAMBDA_TASK_ROOT"])
    logging.basicConfig()  # on Lambda the root logger has a handler
    api = HTTPConnection(os.environ["AWS_LAMBDA_RUNTIME_API"])
    invocations = "/2018-06-01/runtime/invocation"
    while True:
        api.request("GET", f"{invocations}/next")
        request = api.getresponse()
        context, event = Context(request.headers), request.read()
        try:
            handler = load_handler(os.environ["_HANDLER"])
            outcome, body = "response", marshal(handler(json.loads(event), context))
        except Exception as error:  # noqa: BLE001 - whatever the handler raises is its answer
            traceback.print_exc()
            outcome, body = "error", describe(error, context)
        api.request("POST", f"{invocations}/{context.aws_request_id}/{outcome}", body.encode())
        api.getresponse().read()


if __name__ == "__main__":
    main()
