"""FastAPI routes. `POST /jobs/RUNNER/ID` runs a job, and `GET /jobs/ID` returns its state."""

import asyncio
from threading import Thread

from fastapi import BackgroundTasks, FastAPI, HTTPException
from jobs import get_job_state, run_job

app = FastAPI()


@app.post("/jobs/{runner}/{job_id}")
async def create_job(runner: str, job_id: str, background_tasks: BackgroundTasks) -> dict[str, str]:
    match runner:
        case "route":
            run_job(job_id, runner)
        case "background-task":
            background_tasks.add_task(run_job, job_id, runner)
        case "executor":
            asyncio.get_running_loop().run_in_executor(None, run_job, job_id, runner)
        case "callback":
            asyncio.get_running_loop().call_soon(run_job, job_id, runner)
        case "thread":
            Thread(target=run_job, args=(job_id, runner)).start()
        case _:
            raise HTTPException(404, f"unknown runner {runner!r}")
    return {"id": job_id}


@app.get("/jobs/{job_id}")
async def get_job(job_id: str) -> dict[str, str]:
    return {"state": get_job_state(job_id)}


@app.get("/health")
async def get_health() -> dict[str, bool]:
    return {"healthy": True}
