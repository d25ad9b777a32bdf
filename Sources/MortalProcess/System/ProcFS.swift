import CMortalShim

/// What `/proc` says about one thread.
struct ProcFS {
  let thread: pid_t

  func path(_ entry: String) -> String { "/proc/\(thread)/\(entry)" }

  /// The path of the running executable, even if the file has since been deleted.
  var executable: String? {
    Path.target(ofLink: path("exe")).map { Self.removingDeletedMark(from: $0) }
  }

  /// The fields of `status`; empty if the thread is gone.
  var status: [String: String] { Self.fields(of: path("status")) }

  /// The threads of its process, in order.
  var threads: [pid_t] {
    guard let folder = opendir(path("task")) else { return [] }
    defer { closedir(folder) }
    var threads: [pid_t] = []
    while let entry = readdir(folder), let name = entry.pointer(to: \.d_name) {
      if let id = pid_t(String(cString: UnsafeRawPointer(name).assumingMemoryBound(to: CChar.self)))
      {
        threads.append(id)
      }
    }
    return threads
  }

  static func lines(of path: String) -> [String] {
    ((try? File(path: path).readAll()) ?? []).split(separator: 10).map {
      String(decoding: $0, as: UTF8.self)
    }
  }

  /// Reads lines such as `Name:  value`.
  static func fields(of path: String) -> [String: String] {
    var fields: [String: String] = [:]
    for line in lines(of: path).map(\.utf8) {
      guard let colon = line.firstIndex(of: UInt8(ascii: ":")) else { continue }
      fields[String(decoding: line[..<colon], as: UTF8.self)] =
        String(decoding: line[colon...].dropFirst().drop { $0 <= 32 }, as: UTF8.self)
    }
    return fields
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
