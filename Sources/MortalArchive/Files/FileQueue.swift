import MortalSystem

/// The saves and loads of one file that this process has begun, in their order.
///
/// No thread belongs to the queue. Whoever needs a job to be done runs it, and the jobs before it.
/// A job runs none of the model's code, so that any thread can run it and none waits in a circle.
final class FileQueue: Sendable {
  /// The number of a job, counted from 1.
  typealias Ticket = UInt64

  private struct Waiting {
    var jobs: [@Sendable () -> Void] = []
    var lastTicket: Ticket = 0
    /// The jobs that wait, and the one that runs.
    var unfinishedCount = 0
  }

  private struct Registration {
    weak var queue: FileQueue?

    var isAlive: Bool { queue != nil }
  }

  private static let queues: Guarded<[String: Registration]> = {
    atexit { FileQueue.finishEveryQueue() }
    return Guarded([:])
  }()

  /// The file's one name, whichever links and relative paths lead there.
  let canonicalPath: String

  /// The contents that this process last wrote.
  private let lastWritten = Guarded<FileVersion?>(nil)
  private let waiting = Guarded(Waiting())
  /// The last job that is done. The lock is held while a job runs.
  private let finished = Guarded<Ticket>(0)

  private init(canonicalPath: String) { self.canonicalPath = canonicalPath }

  /// The queue of a file. It lasts while someone holds it.
  static func of(_ file: ArchiveFile) -> FileQueue {
    let path = file.canonicalPath
    return queues.withLock { queues in
      if let known = queues[path]?.queue { return known }
      // The queues that have ended are swept out each time that the table is about to grow.
      if queues.count == queues.capacity { queues = queues.filter { $0.value.isAlive } }
      let queue = FileQueue(canonicalPath: path)
      queues[path] = Registration(queue: queue)
      return queue
    }
  }

  /// Gives a job its place. Someone must then call ``finish(through:)``.
  func add<Success: Sendable>(_ job: @escaping @Sendable () throws(ArchiveError) -> Success)
    -> FileJob<Success>
  {
    let result = Guarded<Result<Success, ArchiveError>?>(nil)
    let run: @Sendable () -> Void = {
      let outcome = Result(catching: job)
      result.withLock { $0 = outcome }
    }
    let ticket = waiting.withLock { waiting in
      waiting.lastTicket += 1
      waiting.unfinishedCount += 1
      waiting.jobs.append(run)
      return waiting.lastTicket
    }
    return FileJob(queue: self, ticket: ticket, result: result)
  }

  /// Returns once the job with this ticket and all before it are done.
  func finish(through ticket: Ticket) {
    finished.withLock { finished in
      while finished < ticket {
        let job = waiting.withLock { $0.jobs.removeFirst() }
        job()
        waiting.withLock { $0.unfinishedCount -= 1 }
        finished += 1
      }
    }
  }

  /// Whether there is no file, and no job that could be about to write it.
  var isFileAbsent: Bool {
    waiting.withLock { $0.unfinishedCount == 0 }
      && !FileManager.default.fileExists(atPath: canonicalPath)
  }

  /// Returns once every job that has been added is done.
  func finishAll() { finish(through: waiting.withLock { $0.lastTicket }) }

  /// Replaces the file from inside a job, and returns its new version.
  ///
  /// - Parameter lastSeen: If it is given, the file must have this version or be this process's own.
  func replace(_ file: ArchiveFile, with bytes: [UInt8], lastSeen: FileVersion?)
    throws(ArchiveError)
    -> FileVersion
  {
    let harmless = [lastSeen, lastWritten.withLock { $0 }]
    try file.replace(
      with: bytes, if: lastSeen == nil ? nil : { harmless.contains(FileVersion(of: $0)) })
    let version = FileVersion(of: bytes)
    lastWritten.withLock { $0 = version }
    return version
  }

  private static func finishEveryQueue() {
    let registrations = queues.withLock { Array($0.values) }
    for registration in registrations { registration.queue?.finishAll() }
  }
}

/// A job that has its place in a file's queue.
struct FileJob<Success: Sendable>: Sendable {
  fileprivate let queue: FileQueue
  fileprivate let ticket: FileQueue.Ticket
  fileprivate let result: Guarded<Result<Success, ArchiveError>?>

  /// Runs the job and those before it, unless another thread has, and gives its result.
  func finish() throws(ArchiveError) -> Success {
    queue.finish(through: ticket)
    guard let outcome = result.withLock({ $0 }) else { preconditionFailure("the job has run") }
    return try outcome.get()
  }
}

/// Tells the contents of a file from others, within one process.
struct FileVersion: Equatable {
  /// The version of a file that does not exist.
  static let absent = FileVersion(size: -1, hash: 0)

  private let size: Int
  private let hash: Int
}

extension FileVersion {
  init(of bytes: [UInt8]) {
    var hasher = Hasher()
    bytes.withUnsafeBytes { hasher.combine(bytes: $0) }
    self.init(size: bytes.count, hash: hasher.finalize())
  }
}
