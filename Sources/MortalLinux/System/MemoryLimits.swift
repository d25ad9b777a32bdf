import MortalSystem

/// The limits on this process's memory.
package enum MemoryLimits {
  /// The files of the memory controller, in one version of control groups.
  private struct Controller {
    let mount: String
    let limits: [String]
    let usage: String
    /// The keys in `memory.stat` of what the kernel can take back at once.
    let reclaimable: Set<String>

    static let version1 = Controller(
      mount: "/memory", limits: ["memory.limit_in_bytes"], usage: "memory.usage_in_bytes",
      reclaimable: ["total_active_file", "total_inactive_file"])
    // Beyond `memory.high` the kernel slows the whole group down.
    static let version2 = Controller(
      mount: "", limits: ["memory.max", "memory.high"], usage: "memory.current",
      reclaimable: ["active_file", "inactive_file", "slab_reclaimable"])

    func room(in folder: String) -> Int? {
      func number(_ name: String) -> Int? {
        ProcFS.lines(of: "\(folder)/\(name)").first.flatMap { Int($0) }
      }
      guard let limit = limits.compactMap(number).min() else { return nil }
      var used = number(usage) ?? 0
      for line in ProcFS.lines(of: folder + "/memory.stat") {
        let fields = line.split(separator: " ").map(String.init)
        if fields.count == 2, reclaimable.contains(fields[0]) { used -= Int(fields[1]) ?? 0 }
      }
      return max(0, limit - max(0, used))
    }
  }

  /// How many more bytes fit into the machine, and into every control group that can be seen.
  package static var room: Int? {
    let machine = ProcFS.fields(of: "/proc/meminfo")["MemAvailable"].map(bytes)
    let groups = room(inGroups: ProcFS.lines(of: "/proc/self/cgroup"), under: "/sys/fs/cgroup")
    return [machine, groups].compactMap(\.self).min()
  }

  /// - Parameter memberships: Lines such as `4:memory:/pod/app`, or in version 2 `0::/pod/app`.
  static func room(inGroups memberships: [String], under root: String) -> Int? {
    memberships.flatMap { line -> [Int] in
      let fields = line.split(separator: ":", maxSplits: 2, omittingEmptySubsequences: false)
      guard fields.count == 3,
        fields[1].isEmpty || fields[1].split(separator: ",").contains("memory")
      else { return [] }
      let controller: Controller = fields[1].isEmpty ? .version2 : .version1
      // A container may have its own group mounted as the root, where the longer paths lead
      // nowhere.
      let names = fields[2].split(separator: "/")
      let folders = (0...names.count).map { "/" + names.prefix($0).joined(separator: "/") }
      return folders.compactMap { controller.room(in: root + controller.mount + $0) }
    }.min()
  }

  /// Makes this process the kernel's first choice when memory runs out. Its children inherit that.
  ///
  /// A limit cannot always be seen, as from a second container in a pod.
  package static func volunteerToBeKilled() {
    try? File(path: "/proc/self/oom_score_adj", flags: O_WRONLY).write("1000")
  }

  /// Reads a value such as `1024 kB`.
  static func bytes(_ kilobytes: String?) -> Int {
    1024 * (kilobytes.flatMap { Int($0.filter(\.isNumber)) } ?? 0)
  }
}
