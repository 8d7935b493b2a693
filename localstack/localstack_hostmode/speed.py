"""Removes work that LocalStack repeats, or that nothing here reads."""

import atexit
import functools
import gc
from typing import Any

from botocore.waiter import Waiter

from .jsonpath import cache_parsing


def _reuse_task_clients() -> None:
    """Each Task would assume its role and build a client. LocalStack's credentials never expire."""
    from localstack.services.stepfunctions.asl.component.state.state_execution.state_task import (
        lambda_eval_utils,
    )

    create = lambda_eval_utils.boto_client_for
    clients: dict[tuple[str, str, str], object] = {}

    def client_for(service: str, region: str, state_credentials: Any) -> object:
        key = (service, region, state_credentials.role_arn)
        if key not in clients:
            clients[key] = create(service, region, state_credentials)
        return clients[key]

    lambda_eval_utils.boto_client_for = client_for


def _parse_definitions_once() -> None:
    """The syntax tree is only read, so it is shared. Each execution gets its own program."""
    from localstack.services.stepfunctions.asl.parse.asl_parser import AmazonStateLanguageParser
    from localstack.services.stepfunctions.asl.parse.preprocessor import Preprocessor
    from localstack.services.stepfunctions.asl.static_analyser.static_analyser import StaticAnalyser

    parse = AmazonStateLanguageParser.parse

    @functools.lru_cache(maxsize=32)
    def tree(definition: str) -> object:
        return parse(definition)[1]

    def program(definition: str) -> tuple[object, object]:
        return Preprocessor().visit(tree(definition)), tree(definition)

    AmazonStateLanguageParser.parse = staticmethod(program)
    StaticAnalyser.analyse = lambda self, definition: self.visit(tree(definition))


def _drop_invocation_metrics() -> None:
    """Each invocation would start a thread and call CloudWatch. Errors are still counted."""
    from localstack.services.lambda_.invocation import version_manager

    version_manager.record_cw_metric_invocation = lambda **_: None


def _drop_empty_logs() -> None:
    """An invocation that printed nothing would still cost a call to CloudWatch Logs."""
    from localstack.services.lambda_.invocation.logs import LogHandler, LogItem

    add = LogHandler.add_logs

    def add_if_printed(self: LogHandler, item: LogItem) -> None:
        if any(not line.startswith(("START ", "END ")) for line in item.logs.splitlines()):
            add(self, item)

    LogHandler.add_logs = add_if_printed


def _poll_resources_sooner() -> None:
    """CloudFormation would sleep for a second on each function, one after the other."""
    from localstack.services.cloudformation.resource_provider import ResourceProviderExecutor

    ResourceProviderExecutor.deploy_loop = functools.partialmethod(
        ResourceProviderExecutor.deploy_loop, sleep_time=0.1
    )
    wait = Waiter.wait

    def wait_briefly(self: Waiter, **kwargs: Any) -> None:
        if self.name == "FunctionUpdatedV2":
            kwargs.setdefault("WaiterConfig", {"Delay": 0.1, "MaxAttempts": 3000})
        wait(self, **kwargs)

    Waiter.wait = wait_briefly  # type: ignore[method-assign]


def apply() -> None:
    # Most objects here live for ever, and each full collection walks them all.
    gc.set_threshold(100_000, 20, 100)
    atexit.register(gc.freeze)
    cache_parsing()  # before Step Functions is imported

    from .archives import unpack_once

    unpack_once()
    _reuse_task_clients()
    _parse_definitions_once()
    _drop_invocation_metrics()
    _drop_empty_logs()
    _poll_resources_sooner()
