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
  var status: [String: String] {
    var fields: [String: String] = [:]
    for line in ((try? File(path: path("status")).readAll()) ?? []).split(separator: 10) {
      let parts = line.split(separator: UInt8(ascii: "\t"), maxSplits: 1)
      guard parts.count == 2 else { continue }
      fields[String(decoding: parts[0].dropLast(), as: UTF8.self)] =
        String(decoding: parts[1], as: UTF8.self)
    }
    return fields
  }

  /// Whether the thread has ended, whether or not its parent has heard.
  var hasEnded: Bool {
    guard let state = status["State"]?.first else { return true }
    return state == "Z" || state == "X"
  }

  static func removingDeletedMark(from path: String) -> String {
    let mark = " (deleted)"
    return path.hasSuffix(mark) ? String(path.dropLast(mark.count)) : path
  }

  /// The value of a kernel setting such as `kernel/yama/ptrace_scope`.
  static func setting(_ name: String) -> Int? {
    (try? File(path: "/proc/sys/\(name)").readAll())
      .flatMap { Int(String(decoding: $0.prefix { $0 != 10 }, as: UTF8.self)) }
  }
}
