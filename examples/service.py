"""A service that labels rows with a saved model.

MODEL=model.ctm gunicorn --preload --workers 2 -k uvicorn_worker.UvicornWorker service:app
"""

import os

from fastapi import FastAPI, HTTPException
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

import centroidal as ct

# With --preload this runs once, and the forked workers share the model's memory.
model = ct.load(os.environ["MODEL"])
app = FastAPI()


class Request(BaseModel):
    rows: list[list[float]] = Field(max_length=100_000)


@app.exception_handler(RequestValidationError)
def refuse(_request: object, error: RequestValidationError) -> JSONResponse:
    # The default answer repeats the whole input.
    return JSONResponse({"detail": error.errors()[0]["msg"]}, 422)


# FastAPI runs a plain function in a pool of threads, which may all use the model at once.
@app.post("/predict")
def predict(request: Request) -> dict[str, list[int] | int]:
    try:
        return {"labels": model.predict(request.rows).tolist(), "worker": os.getpid()}
    except ValueError as error:
        raise HTTPException(422, str(error)) from error
    except MemoryError as error:
        raise HTTPException(413, str(error)) from error
