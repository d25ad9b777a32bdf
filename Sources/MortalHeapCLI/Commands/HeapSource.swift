import MortalHeapGraph
import MortalHeapReader
import MortalImage
import MortalLinux
import MortalSystem

/// Opens what a command calls SOURCE: a process id, a core file or a snapshot.
enum HeapSource {
  static func open(_ source: String, budget: MemoryBudget = .tracingPaths) throws(Failure)
    -> HeapSnapshot
  {
    let isNumber = !source.isEmpty && source.allSatisfy { $0.isASCII && $0.isNumber }
    defer { Console.show(progress: nil) }
    do {
      return isNumber
        ? try running(Int32(source) ?? 0, budget: budget) : try file(at: source, budget: budget)
    } catch {
      throw Failure("cannot look at \(isNumber ? "process \(source)" : "'\(source)'"): \(error)")
    }
  }

  static func save(_ snapshot: HeapSnapshot, to file: OutputFile) throws(Failure) -> Int {
    Console.show(progress: "Naming closures")
    let bytes = snapshot.bytes
    Console.show(progress: nil)
    do { try file.write(bytes) } catch {
      throw Failure("cannot write the snapshot to '\(file.path)': \(error)")
    }
    return bytes.count
  }

  /// Makes sure, before any work, that a snapshot can be written.
  static func destination(at path: String) throws(Failure) -> OutputFile {
    do { return try OutputFile(path: path) } catch {
      throw Failure("cannot write the snapshot to '\(path)': \(error)")
    }
  }

  private static func running(_ process: Int32, budget: MemoryBudget) throws -> HeapSnapshot {
    Console.show(progress: "Copying the memory of process \(process)")
    let (copy, pause) = try FrozenProcess.copy(ofRunning: process, budget: budget)
    Console.show(progress: "The process has resumed. Reading the copy")
    return try HeapSnapshot(of: copy, pause: pause, budget: budget)
  }

  private static func file(at path: String, budget: MemoryBudget) throws -> HeapSnapshot {
    Console.show(progress: "Reading \(path)")
    if CoreFile.isELF(at: path) {
      return try HeapSnapshot(of: CoreFile.process(at: path), budget: budget)
    }
    let bytes = try WholeFile.read(
      path, limit: MemoryLimits.room ?? .max, ifStart: HeapSnapshot.recognises)
    guard HeapSnapshot.recognises(bytes) else {
      throw Failure(
        bytes.reasonForNoContents
          ?? "it is neither a core file nor a snapshot. Give one of those, or a process id")
    }
    return try HeapSnapshot(bytes: bytes)
  }
}
