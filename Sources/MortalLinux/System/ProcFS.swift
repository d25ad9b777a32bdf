import MortalImage
import MortalSystem

#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

/// What `/proc` says about one thread.
struct ProcFS {
  let thread: pid_t

  func path(_ entry: String) -> String { "/proc/\(thread)/\(entry)" }

  /// The path of the running executable, even if the file has since been deleted.
  var executable: String? {
    let target = try? FileManager.default.destinationOfSymbolicLink(atPath: path("exe"))
    return target.map(Self.removingDeletedMark(from:))
  }

  /// The words of its command line.
  var arguments: [String] {
    let bytes = (try? File(path: path("cmdline")).readAll()) ?? []
    return bytes.split(separator: 0).map { String(decoding: $0, as: UTF8.self) }
  }

  /// The fields of `status`; empty if the thread is gone.
  var status: [String: String] { Self.fields(of: path("status")) }

  /// The id of its process, if the thread is still there.
  var process: pid_t? { status["Tgid"].flatMap { pid_t($0) } }

  /// The threads of its process.
  var threads: [pid_t] {
    let names = try? FileManager.default.contentsOfDirectory(atPath: path("task"))
    return (names ?? []).compactMap { pid_t($0) }
  }

  /// The memory map of its process, in address order.
  func mappings() throws(SystemError) -> [Mapping] {
    try Self.readLines(of: path("maps")).compactMap(Mapping.init(line:))
  }

  /// The lines of a file, or none if it cannot be read.
  static func lines(of path: String) -> [String] { (try? readLines(of: path)) ?? [] }

  /// Reads lines such as `Name:  value`.
  static func fields(of path: String) -> [String: String] {
    var fields: [String: String] = [:]
    for line in lines(of: path) {
      let parts = line.split(separator: ":", maxSplits: 1, omittingEmptySubsequences: false)
      guard parts.count == 2 else { continue }
      fields[String(parts[0])] = String(parts[1].drop(while: \.isWhitespace))
    }
    return fields
  }

  private static func readLines(of path: String) throws(SystemError) -> [String] {
    let lines = try File(path: path).readAll().split(separator: UInt8(ascii: "\n"))
    return lines.map { String(decoding: $0, as: UTF8.self) }
  }

  /// Whether the thread has ended, whether or not its parent has heard.
  var hasEnded: Bool {
    guard let state = status["State"]?.first else { return true }
    return state == "Z" || state == "X"
  }

  var isInUninterruptibleCall: Bool { status["State"]?.first == "D" }

  static func removingDeletedMark(from path: String) -> String {
    let mark = " (deleted)"
    return path.hasSuffix(mark) ? String(path.dropLast(mark.count)) : path
  }

  /// The value of a kernel setting such as `kernel/yama/ptrace_scope`.
  static func setting(_ name: String) -> Int? {
    lines(of: "/proc/sys/\(name)").first.flatMap { Int($0) }
  }
}

extension Mapping {
  /// Parses a line of `maps`: `start-end rwxp offset device inode name`.
  init?(line: String) {
    // The bytes are split, since that is many times quicker and the process waits meanwhile.
    func number(_ digits: Substring.UTF8View) -> UInt? { UInt(Substring(digits), radix: 16) }
    let space = UInt8(ascii: " ")
    let fields = line.utf8.split(separator: space, maxSplits: 5)
    guard fields.count >= 5, fields[1].count == 4, let offset = number(fields[2]) else {
      return nil
    }
    let bounds = fields[0].split(separator: UInt8(ascii: "-")).compactMap(number)
    guard bounds.count == 2, bounds[0] < bounds[1] else { return nil }
    let granted = zip(fields[1], "rwxs".utf8).map { $0 == $1 }
    let name = fields.count > 5 ? String(Substring(fields[5].drop { $0 == space })) : ""
    self.init(
      range: bounds[0]..<bounds[1], isReadable: granted[0], isWritable: granted[1],
      isExecutable: granted[2], isShared: granted[3], fileOffset: offset, name: name)
  }
}
