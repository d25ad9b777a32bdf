import Foundation

private final class Document: NSObject {
  var date = Date()
  var url = URL(string: "file:///a")
  var identifier = UUID()
  var data = Data(count: 100)
  var decimal = Decimal(1)
  var object: AnyObject?
}

private final class Job: Operation, @unchecked Sendable {  // Never started.
  var object: AnyObject?
}

func libraries() {
  shape("foundation.fields", Document()) { $0.object = $0 }
  shape("foundation.operation", Job()) { $0.object = $0 }
  loop("foundation.completion") { object in
    let (job, widget) = (Job(), widget(holding: object))
    job.completionBlock = { widget.tick() }
    return job
  }
  loop("foundation.array") { NSMutableArray(array: [$0]) }
  loop("foundation.dictionary") { NSMutableDictionary(dictionary: ["key": $0]) }
  loop("foundation.deallocator") { object in
    Data(bytesNoCopy: malloc(100), count: 100, deallocator: .custom { _, _ in use(object) })
  }
  loop("foundation.formatter") { (DateFormatter(), NumberFormatter(), NotificationCenter(), $0) }
  loop("dispatch.workItem") { object in DispatchWorkItem { use(object) } }
  loop("concurrency.termination") { object in
    let (stream, continuation) = AsyncStream<Int>.makeStream()
    let widget = widget(holding: object)
    continuation.onTermination = { _ in widget.tick() }
    return (stream, continuation)
  }
  loop("concurrency.taskValue") { object in
    let widget = widget(holding: object)
    return Task.detached { widget }
  }
  loop("concurrency.taskError") { object in
    let widget = widget(holding: object)
    return Task<Int, any Error>.detached { throw Failure.because(widget) }
  }
}
