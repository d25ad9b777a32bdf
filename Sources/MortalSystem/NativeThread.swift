/// A thread with a stack of a chosen size.
///
/// Foundation's `Thread` cannot be joined, and does not say when a thread could not be started.
package struct NativeThread {
  private final class Job {
    let run: @Sendable () -> Void

    init(_ run: @escaping @Sendable () -> Void) { self.run = run }
  }

  private let handle: pthread_t

  /// Starts a thread that runs `body`. Call either `join` or `detach`, once.
  package init(stackSize: Int, _ body: @escaping @Sendable () -> Void) throws(SystemError) {
    var attributes = pthread_attr_t()
    pthread_attr_init(&attributes)
    defer { pthread_attr_destroy(&attributes) }
    let sizeStatus = pthread_attr_setstacksize(&attributes, stackSize)
    guard sizeStatus == 0 else { throw SystemError(code: sizeStatus) }

    #if canImport(Glibc)
      var started = pthread_t()
    #else
      var started: pthread_t?
    #endif
    let job = Unmanaged.passRetained(Job(body))
    let status = pthread_create(
      &started, &attributes,
      { (context: UnsafeMutableRawPointer?) in
        context.map { Unmanaged<Job>.fromOpaque($0) }?.takeRetainedValue().run()
        return nil
      }, job.toOpaque())
    guard status == 0, let handle = started as pthread_t? else {
      job.release()
      throw SystemError(code: status)
    }
    self.handle = handle
  }

  /// Lets the thread end by itself.
  package func detach() { pthread_detach(handle) }

  /// Waits for the thread to end.
  package func join() { pthread_join(handle, nil) }
}
