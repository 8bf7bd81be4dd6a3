"""Python's frameworks that only add entry points."""

from freshgraph.languages.python.frameworks.celery import Celery
from freshgraph.languages.python.frameworks.commands import Click, ConsoleScripts, Typer
from freshgraph.languages.python.frameworks.django_urls import Django
from freshgraph.languages.python.frameworks.fastapi import FastAPI
from freshgraph.languages.python.frameworks.flask import Flask

ROUTERS = (Celery, Click, ConsoleScripts, Django, FastAPI, Flask, Typer)
