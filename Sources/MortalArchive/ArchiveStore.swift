import MortalSystem

/// Saves and loads one file on a thread of its own.
///
/// A save copies the model into plain values before it returns or suspends, on the caller's actor.
/// The model never reaches the store's thread, so it need not be `Sendable` and may be changed at
/// once.
///
/// The saves and loads of one file happen in the order that the process begins them, whether with
/// this store, another store or ``Archive``. A save that has begun is finished even if the store is
/// released or the process exits normally.
public final class ArchiveStore<Root>: Sendable {
  public let url: URL

  private let file: ArchiveFile
  private let format: Archive.Format
  private let classes: [AnyClass]
  private let worker: BigStackWorker
  private let history = Guarded(StoreHistory())

  /// Creates a store for one file. `classes` is as for ``Archive/decode(_:from:allowing:)``.
  public init(
    _ type: Root.Type = Root.self, at url: URL, format: Archive.Format = .binary,
    allowing classes: [AnyClass] = []
  ) throws(ArchiveError) {
    self.url = url
    self.format = format
    self.classes = classes
    file = try ArchiveFile(url)
    worker = try BigStackWorker()
  }

  /// Saves the model as it is now, as ``Archive/save(_:to:format:)`` does.
  ///
  /// If another process has changed the file since the store last read or wrote it, this throws
  /// ``ArchiveError/Code/conflict`` and leaves the file alone.
  @discardableResult
  public nonisolated(nonsending) func save(_ root: Root) async throws -> SaveTimings {
    try await save(root, overwritingChanges: false)
  }

  /// Saves the model as it is now. With `overwritingChanges`, another process's changes are lost.
  @discardableResult
  public nonisolated(nonsending) func save(_ root: Root, overwritingChanges: Bool) async throws
    -> SaveTimings
  {
    try await begin(root, overwritingChanges: overwritingChanges, isAwaited: true).value
  }

  /// Copies the model and returns, for code that cannot wait. The task tells how the save ended.
  ///
  /// Since nobody may await the task, a failure is also written to standard error, and is thrown by
  /// the next ``flush()``.
  public func beginSaving(_ root: Root) throws(ArchiveError) -> Task<SaveTimings, any Error> {
    try beginSaving(root, overwritingChanges: false)
  }

  /// Begins a save as above. With `overwritingChanges`, another process's changes are lost.
  public func beginSaving(_ root: Root, overwritingChanges: Bool) throws(ArchiveError)
    -> Task<SaveTimings, any Error>
  {
    try begin(root, overwritingChanges: overwritingChanges, isAwaited: false)
  }

  /// Blocks until the saves that have begun on the file are finished.
  ///
  /// - Throws: The failure of this store's last save, once, if ``beginSaving(_:)`` began that.
  public func flush() throws(ArchiveError) {
    queue.finishAll()
    if let failure = history.withLock({ $0.unawaitedFailure.take() }) { throw failure }
  }

  /// Loads the model that the last save before this call wrote.
  public nonisolated(nonsending) func load() async throws -> sending Root {
    try await loadWithTimings().root
  }

  /// Loads the model, and tells how long each step took.
  ///
  /// The objects are built on the store's thread too, unless their classes belong to an actor.
  /// Then they are built on the caller's, which must be that one.
  public nonisolated(nonsending) func loadWithTimings() async throws
    -> sending (root: Root, timings: LoadTimings)
  {
    let queue = queue
    let read = beginReading(in: queue)
    let (document, built, timings) = try await worker.submit { [file, classes] in
      let (bytes, waiting, reading) = try read.finish()
      var stopwatch = Stopwatch()
      let document = try file.naming { () throws(ArchiveError) in try ArchiveDocument(bytes: bytes)
      }
      let parsing = stopwatch.lap()
      var root: Root?
      do throws(ArchiveError) {
        root = .some(try document.load(Root.self, allowing: classes, in: queue))
      } catch {
        // Off its actor, a class cannot be seen to be archivable.
        guard error.code == .unsupported || error.code == .unknownClass else {
          throw file.named(error)
        }
      }
      let timings = LoadTimings(
        waiting: waiting, reading: reading, parsing: parsing, building: stopwatch.lap())
      return (document, Handover(root), timings)
    }.value
    if let root = built.value { return (root, timings) }

    var stopwatch = Stopwatch()
    let root = try file.naming { () throws(ArchiveError) in
      Handover(try document.load(Root.self, allowing: classes, in: queue))
    }
    var total = timings
    total.building += stopwatch.lap()
    return (root.value, total)
  }

  /// Looked up for each use, since a folder or a link on the way to the file may be made later.
  private var queue: FileQueue {
    let queue = FileQueue.of(file)
    history.withLock { $0.queue = queue }
    return queue
  }

  private func beginReading(in queue: FileQueue)
    -> FileJob<(bytes: [UInt8], waiting: Duration, reading: Duration)>
  {
    queue.add { [file, history, start = Stopwatch()] () throws(ArchiveError) in
      var stopwatch = start
      let waiting = stopwatch.lap()
      do throws(ArchiveError) {
        let bytes = try file.read()
        history.withLock { $0.lastSeen = FileVersion(of: bytes) }
        return (bytes, waiting, stopwatch.lap())
      } catch {
        if error.code == .noSuchFile { history.withLock { $0.lastSeen = .absent } }
        throw error
      }
    }
  }

  private func begin(_ root: Root, overwritingChanges: Bool, isAwaited: Bool) throws(ArchiveError)
    -> Task<SaveTimings, any Error>
  {
    var stopwatch = Stopwatch()
    let queue = queue
    let snapshot = try SnapshotWriter.snapshot(of: root, for: queue)
    let copying = stopwatch.lap()
    let job = queue.add { [start = stopwatch, file, format, history] () throws(ArchiveError) in
      var stopwatch = start
      let waiting = stopwatch.lap()
      history.withLock { $0.unawaitedFailure = nil }
      do throws(ArchiveError) {
        let bytes = try file.naming { () throws(ArchiveError) in
          try KeyedArchiveWriter.bytes(of: snapshot, as: format)
        }
        let encoding = stopwatch.lap()
        let lastSeen = overwritingChanges ? nil : history.withLock { $0.lastSeen }
        let written = try queue.replace(file, with: bytes, lastSeen: lastSeen)
        history.withLock { $0.lastSeen = written }
        return SaveTimings(
          copying: copying, waiting: waiting, encoding: encoding, writing: stopwatch.lap())
      } catch {
        guard !isAwaited else { throw error }
        history.withLock { $0.unawaitedFailure = error }
        report(error)
        throw error
      }
    }
    return worker.submit { try job.finish() }
  }
}

/// What a store remembers from one call to the next.
private struct StoreHistory {
  /// Keeps the file's queue, which knows what the rest of this process has written.
  var queue: FileQueue?
  /// The contents that the store last read or wrote.
  var lastSeen: FileVersion?
  var unawaitedFailure: ArchiveError?
}

private func report(_ failure: ArchiveError) {
  let line = "MortalArchive: a save in the background failed: \(failure)\n"
  _ = write(STDERR_FILENO, line, line.utf8.count)
}

/// How long each step of a save took.
public struct SaveTimings: Sendable {
  /// Copying the model and checking that it will load, which is the only step on the caller's actor.
  public let copying: Duration
  /// Waiting for the saves and loads before this one.
  public let waiting: Duration
  public let encoding: Duration
  /// Writing the file and flushing it to the disk.
  public let writing: Duration

  public var total: Duration { copying + waiting + encoding + writing }
}

/// How long each step of a load took.
public struct LoadTimings: Sendable {
  /// Waiting for the saves and loads before this one.
  public let waiting: Duration
  public let reading: Duration
  public let parsing: Duration
  /// Making and connecting the objects, and running their hooks.
  public fileprivate(set) var building: Duration

  public var total: Duration { waiting + reading + parsing + building }
}

private struct Stopwatch {
  private var last = ContinuousClock.now

  mutating func lap() -> Duration {
    let start = last
    last = .now
    return last - start
  }
}
