import CMortalShim
import MortalImage

/// The agent of a running process.
struct RemoteAgent {
  let addresses: mortal_agent
  private let tables: Range<Address>

  /// Fails unless the process has an agent that runs, and whose records make sense.
  init?(in images: [LoadedImage], of thread: pid_t) {
    let headers = images.compactMap { image -> AgentHeader? in
      guard let address = AgentHeader.address(in: image) else { return nil }
      var bytes = [UInt8](repeating: 0, count: AgentLayout.Header.size)
      mortal_read_memory(thread, address, &bytes, bytes.count)
      return bytes.withUnsafeBytes { AgentHeader($0, in: image) }
    }
    guard let header = headers.first(where: { $0.tables != nil }), let tables = header.tables,
      header.image.codeRanges.contains(where: { $0.contains(header.lookEntry) })
    else { return nil }

    self.tables = tables
    addresses = mortal_agent(
      entry: header.lookEntry,
      stack: tables.lowerBound.offset(by: AgentLayout.lookStack.lowerBound),
      mailbox: header.mailbox)
    guard tables.count >= AgentLayout.lookStack.upperBound, isStill(in: thread) else { return nil }
  }

  /// Whether a thread's memory has the agent's tables. It may have executed another program, or
  /// its id may be another process's by now.
  func isStill(in thread: pid_t) -> Bool {
    var start = [UInt8](repeating: 0, count: AgentLayout.Tables.identitySize)
    mortal_read_memory(thread, tables.lowerBound, &start, start.count)
    return start.withUnsafeBytes { AgentTables.begin(with: $0, in: tables) }
  }

  /// Whether a thread is in the agent's code for looks, as it is for a moment after a mortal died.
  func hasBorrowed(_ thread: ThreadState) -> Bool {
    thread.stackPointer &- addresses.stack < AgentLayout.lookStack.count
      || thread.instructionPointer &- addresses.entry < AgentLayout.lookEntrySize
  }
}
