/// A program that was looked at, and how much of it was read.
package struct ProgramSummary: Encodable, Equatable, Sendable {
  package let name: String
  package let path: String
  package let processID: Int32
  /// As in `exited with status 0`.
  package let ending: String
  /// The number of its live Swift objects, and their size.
  package let objects: Int
  package let bytes: Int
  /// Objects whose types did not say where all of their references are.
  package let partlyGuessedObjects: Int
  /// Objects that were damaged or in mid-change, and were counted as in use.
  package var unreadObjects: Int
  /// How long it was stopped, if it was running.
  package var pauseMilliseconds: Double?

  package init(
    name: String, path: String, processID: Int32, ending: String, objects: Int, bytes: Int,
    partlyGuessedObjects: Int = 0, unreadObjects: Int = 0
  ) {
    self.name = name
    self.path = path
    self.processID = processID
    self.ending = ending
    self.objects = objects
    self.bytes = bytes
    self.partlyGuessedObjects = partlyGuessedObjects
    self.unreadObjects = unreadObjects
  }
}

extension [ProgramSummary] {
  /// As in `looked at 2,500 objects (98 KB) in a pause of 3.1 ms`.
  package var extent: String {
    let objects = reduce(0) { $0 + $1.objects }
    let bytes = reduce(0) { $0 + $1.bytes }
    let pause = last?.pauseMilliseconds.map { " in a pause of \($0) ms" } ?? ""
    return "looked at \(objects.counting("object")) (\(bytes.asByteCount))" + pause
  }
}
