"""The task of questions.js, for Inspect AI."""

from inspect_ai import Task, task
from inspect_ai.dataset import FieldSpec, json_dataset
from inspect_ai.scorer import includes
from inspect_ai.solver import generate


@task
def questions(data):
    samples = json_dataset(data, FieldSpec(input="question", target="target", id="id"))
    return Task(dataset=samples, solver=generate(cache=True), scorer=includes())
