final class Job {
  var next: Job?
}

func leak() {
  let job = Job()
  job.next = job
}

leak()
