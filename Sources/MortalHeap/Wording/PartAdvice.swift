import MortalReport

/// What to call, and what to do about, something that grows and is no live block.
struct PartAdvice {
  static let threads = PartAdvice(
    "threads", .endWork, "let each thread end, and do not block the threads of a Dispatch queue")

  let holder: String
  private let fix: Fix

  private init(_ holder: String, _ action: Fix.Action, _ advice: String, cause: String? = nil) {
    self.holder = holder
    fix = Fix(.init(action, advice: advice), cause: cause)
  }

  init(descriptorsOf kind: String) {
    self.init(
      "open descriptors (\(kind))", .release, "close each one on every path, also after an error")
  }

  /// Fails for a part whose blocks have holders, and for one that the kernel can take back.
  init?(_ part: MemoryAccount.Part) {
    switch part {
    case .free:
      self.init(
        "free memory that the allocator keeps", .investigate,
        "with glibc try MALLOC_ARENA_MAX=2 or malloc_trim, and with jemalloc MALLOC_CONF=background_thread:true",
        cause: "the heap is fragmented, or live blocks lie between the free ones")
    case .stacks:
      self.init(part.title, .endWork, "join or detach each thread, and let it end")
    case .mappedByHand:
      self.init(part.title, .release, "look for an mmap with no matching munmap")
    default:
      return nil
    }
  }

  func finding(named name: String, trend: Trend) -> Finding {
    var link = ChainLink(holder: holder, shortHolder: holder, via: "", phrase: "")
    link.author = .toolchain
    var finding = Finding(
      rule: .growth, confidence: .suspect, names: ["part", name],
      chain: Chain([link], shape: .holderAlone), fix: fix)
    finding.trend = trend
    return finding
  }
}
