import MortalImage
import MortalSystem

#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

extension ProcessUsage {
  /// Measures a stopped process. The plan has looked at most of its pages already.
  ///
  /// - Parameter agent: The agent's memory, which is not counted as the program's.
  init?(
    of thread: pid_t, status: [String: String], mappings: [Mapping], plan: CopyPlan,
    without agent: Range<Address>?
  ) {
    guard status["RssFile"] != nil, let pageMap = PageMap(of: thread) else { return nil }
    func bytes(_ fields: String...) -> Int {
      fields.reduce(0) { $0 + MemoryLimits.bytes(status[$1]) }
    }

    let unshared = mappings.filter { !$0.isShared }
    let anonymous = unshared.filter(\.isAnonymous).map(\.range).merged().intersection(plan.touched)
    // A page of a file becomes private when it is written, as by the loader's relocations.
    let ofFiles = unshared.filter { $0.isFile && !$0.isAnonymous && !$0.isExecutable }.map(\.range)
      .merged()
    let unseen = ofFiles.intersection(plan.regions) + plan.deadStack
    let ofAgent = (agent.map { [$0] } ?? []).intersection(anonymous)
    self.init(
      resident: bytes("VmRSS", "VmSwap", "HugetlbPages") - ofAgent.totalSize,
      files: bytes("RssFile", "RssShmem"),
      privatePages: (anonymous.subtracting(ofAgent) + unseen.flatMap(pageMap.privateParts(of:)))
        .merged())
  }
}

extension ProcFS {
  /// How many descriptors of each kind the process has. A file's name is its data, and stays out.
  var descriptorsByKind: [String: Int]? {
    guard let numbers = try? FileManager.default.contentsOfDirectory(atPath: path("fd")) else {
      return nil
    }
    let targets = numbers.compactMap {
      try? FileManager.default.destinationOfSymbolicLink(atPath: path("fd/" + $0))
    }
    return Dictionary(targets.map { (Self.kind(ofDescriptorTo: $0), 1) }, uniquingKeysWith: +)
  }

  /// - Parameter target: A path, or a label such as `socket:[42]` or `anon_inode:[eventfd]`.
  private static func kind(ofDescriptorTo target: String) -> String {
    if target.hasPrefix("/") {
      return target.hasPrefix("/dev/") && !target.hasPrefix("/dev/shm/") ? "device" : "file"
    }
    let label = target.trimmingPrefix("anon_inode:").trimmingPrefix("[").prefix {
      $0 != ":" && $0 != "]"
    }
    return label == "eventpoll" ? "epoll" : String(label)
  }
}
