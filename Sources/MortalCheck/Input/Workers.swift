import MortalSystem

#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

/// Runs work on threads of its own, whose stacks hold the deepest syntax that the check accepts.
package enum Workers {
  private static let stackSize = 256 << 20

  private final class Job: Sendable {
    let run: @Sendable () -> Void

    init(_ run: @escaping @Sendable () -> Void) { self.run = run }
  }

  /// Transforms each input, on as many threads as there are processors.
  package static func map<Input: Sendable, Output: Sendable>(
    _ inputs: [Input], _ transform: @escaping @Sendable (Input) -> Output
  ) -> [Output] {
    let indices = Guarded(inputs.indices.makeIterator())
    let outputs = Guarded([Output?](repeating: nil, count: inputs.count))
    run(threads: min(inputs.count, ProcessInfo.processInfo.activeProcessorCount)) {
      while let index = indices.withLock({ $0.next() }) {
        let output = transform(inputs[index])
        outputs.withLock { $0[index] = output }
      }
    }
    return outputs.withLock { $0.compactMap { $0 } }
  }

  private static func run(threads count: Int, _ body: @escaping @Sendable () -> Void) {
    let job = Job(body)
    let threads = (0..<count).compactMap { _ in start(job) }
    if threads.isEmpty { job.run() }
    withExtendedLifetime(job) { for thread in threads { pthread_join(thread, nil) } }
  }

  private static func start(_ job: Job) -> pthread_t? {
    var attributes = pthread_attr_t()
    pthread_attr_init(&attributes)
    defer { pthread_attr_destroy(&attributes) }
    pthread_attr_setstacksize(&attributes, stackSize)
    #if os(Linux) && canImport(Glibc)
      var thread = pthread_t()
    #else
      var thread: pthread_t?
    #endif
    let status = pthread_create(
      &thread, &attributes,
      { (context: UnsafeMutableRawPointer?) in
        context.map { Unmanaged<Job>.fromOpaque($0) }?.takeUnretainedValue().run()
        return nil
      }, Unmanaged.passUnretained(job).toOpaque())
    return status == 0 ? thread : nil
  }
}
