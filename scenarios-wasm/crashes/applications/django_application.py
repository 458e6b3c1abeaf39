"""Django views and a Celery task. `POST /jobs/RUNNER/ID` runs a job, and `GET /jobs/ID` returns its state."""

from concurrent.futures import ThreadPoolExecutor
from threading import Thread

from celery import Celery
from django.http import Http404, HttpRequest, JsonResponse
from django.urls import path
from jobs import get_job_state, run_job

celery = Celery("crashes")
celery.config_from_object("django.conf:settings", namespace="CELERY")
executor = ThreadPoolExecutor()


@celery.task
def run_celery_job(job_id: str) -> None:
    run_job(job_id, "celery")


class DeferredJobResponse(JsonResponse):
    """Runs a job in the gunicorn worker after the response has been sent."""

    def __init__(self, job_id: str) -> None:
        super().__init__({"id": job_id})
        self.job_id = job_id

    def close(self) -> None:
        super().close()
        run_job(self.job_id, "after-response")


def create_job(request: HttpRequest, runner: str, job_id: str) -> JsonResponse:
    match runner:
        case "view":
            run_job(job_id, runner)
        case "after-response":
            return DeferredJobResponse(job_id)
        case "thread":
            Thread(target=run_job, args=(job_id, runner)).start()
        case "thread-pool":
            executor.submit(run_job, job_id, runner)
        case "celery":
            run_celery_job.delay(job_id)
        case _:
            raise Http404(f"unknown runner {runner!r}")
    return JsonResponse({"id": job_id})


def get_job(request: HttpRequest, job_id: str) -> JsonResponse:
    return JsonResponse({"state": get_job_state(job_id)})


def get_health(request: HttpRequest) -> JsonResponse:
    return JsonResponse({"healthy": True})


urlpatterns = [
    path("health", get_health),
    path("jobs/<slug:job_id>", get_job),
    path("jobs/<slug:runner>/<slug:job_id>", create_job),
]
