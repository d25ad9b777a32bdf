/// Saves and loads one file on a thread of its own, in the order of the calls.
///
/// A save copies the model into plain values before it returns or suspends, on the caller's actor.
/// The model never reaches the store's thread, so it need not be `Sendable` and may be changed at
/// once. Releasing the store does not stop the saves that have begun.
public final class ArchiveStore<Root>: Sendable {
  public let url: URL

  private let file: ArchiveFile
  private let format: Archive.Format
  private let classes: [AnyClass]
  private let worker: BigStackWorker

  /// Creates a store for one file. `classes` is as for ``Archive/decode(_:from:allowing:)``.
  public init(
    _ type: Root.Type = Root.self, at url: URL, format: Archive.Format = .binary,
    allowing classes: [AnyClass] = []
  ) throws(ArchiveError) {
    (self.url, self.format, self.classes) = (url, format, classes)
    (file, worker) = (try ArchiveFile(url), try BigStackWorker())
  }

  /// Saves the model as it is now, as ``Archive/save(_:to:format:)`` does.
  @discardableResult
  public nonisolated(nonsending) func save(_ root: Root) async throws -> SaveTimings {
    try await beginSaving(root).value
  }

  /// Copies the model and returns, for code that cannot wait. The task tells how the save ended.
  public func beginSaving(_ root: Root) throws(ArchiveError) -> Task<SaveTimings, any Error> {
    var stopwatch = Stopwatch()
    let snapshot = try SnapshotWriter.snapshot(of: root)
    let copying = stopwatch.lap()
    return worker.submit { [stopwatch, file, format] in
      var stopwatch = stopwatch
      let waiting = stopwatch.lap()
      let bytes = try KeyedArchiveWriter.bytes(of: snapshot, as: format)
      let encoding = stopwatch.lap()
      try file.replace(with: bytes)
      return SaveTimings(
        copying: copying, waiting: waiting, encoding: encoding, writing: stopwatch.lap())
    }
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
    let start = Stopwatch()
    let (document, built, timings) = try await worker.submit { [file, classes] in
      var stopwatch = start
      let waiting = stopwatch.lap()
      let bytes = try file.read()
      let reading = stopwatch.lap()
      let document = try file.naming { () throws(ArchiveError) in try ArchiveDocument(bytes: bytes)
      }
      let parsing = stopwatch.lap()
      var root: Root?
      do throws(ArchiveError) {
        root = .some(try document.decodeRoot(Root.self, allowing: classes))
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

    var (stopwatch, total) = (Stopwatch(), timings)
    let root = try file.naming { () throws(ArchiveError) in
      Handover(try document.decodeRoot(Root.self, allowing: classes))
    }
    total.building += stopwatch.lap()
    return (root.value, total)
  }
}

/// How long each step of a save took.
public struct SaveTimings: Sendable {
  /// Copying the model, which is the only step on the caller's actor.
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
