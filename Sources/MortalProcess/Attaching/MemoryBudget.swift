import CMortalShim

/// Whether this process has room to look at another.
enum MemoryBudget {
  /// The copy, and the graph that is made of it, in times the size of the copy.
  private static let factor = 3
  /// For mapping the binaries, and for the stacks and the arenas of our own threads.
  private static let ownAddressSpace = 256 << 20

  static func check(_ thread: pid_t) throws(CaptureError) {
    let status = ProcFS(thread: thread).status
    let used = bytes(status["RssAnon"]) + bytes(status["VmSwap"])
    let free =
      ([bytes(ProcFS.fields(of: "/proc/meminfo")["MemAvailable"])].filter { $0 > 0 } + roomInGroups)
      .min()
    if let free, factor * used > free { throw .tooLarge(needed: factor * used, available: free) }

    // Untouched pages cost no memory, but they do count against `ulimit -v`.
    let limit = mortal_address_space_limit()
    let room = Int(clamping: limit) - bytes(ProcFS(thread: getpid()).status["VmSize"])
    let needed = bytes(status["VmData"]) + (factor - 1) * used + ownAddressSpace
    if needed > room { throw .tooLarge(needed: needed, available: max(0, room)) }
  }

  /// What each control group around this process has left, counting its file cache as free.
  private static var roomInGroups: [Int] {
    let own =
      ProcFS.lines(of: "/proc/self/cgroup").first { $0.hasPrefix("0::") }?.dropFirst(3) ?? ""
    let folders = sequence(first: String(own)) { $0.isEmpty ? nil : Path.directory(of: $0) }
    let groups =
      folders.map { ("/sys/fs/cgroup" + $0, "memory.max", "anon ") }
      + [("/sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss ")]
    return groups.compactMap { folder, limit, key in
      let used = ProcFS.lines(of: folder + "/memory.stat").first { $0.hasPrefix(key) }
      return ProcFS.lines(of: "\(folder)/\(limit)").first.flatMap { Int($0) }
        .map { max(0, $0 - (used.flatMap { Int($0.dropFirst(key.count)) } ?? 0)) }
    }
  }

  private static func bytes(_ kilobytes: String?) -> Int {
    1024 * (kilobytes.flatMap { Int($0.filter(\.isNumber)) } ?? 0)
  }
}
