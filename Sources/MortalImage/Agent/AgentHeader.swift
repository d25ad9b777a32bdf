/// What one copy of the agent says about itself. A process may have two, of which one runs.
package struct AgentHeader: Sendable {
  private typealias Offset = AgentLayout.Header

  package let image: LoadedImage
  package let lookEntry: Address
  package let mailbox: Address
  /// Where it says that its tables are; `nil` if it has not started.
  package let tables: Range<Address>?
  /// Whether it was asked to start, with or without success.
  package let wasStarted: Bool

  private let wrapper: Address

  /// Where the header lies in an image that has the agent.
  package static func address(in image: LoadedImage) -> Address? {
    image.section(named: AgentLayout.sectionName)?.lowerBound
  }

  /// Fails unless the bytes are those of an agent of this version.
  package init?(_ bytes: UnsafeRawBufferPointer, in image: LoadedImage) {
    guard let address = Self.address(in: image), bytes.word(at: 0) == AgentLayout.magic,
      bytes.word(at: Offset.version) == AgentLayout.version
    else { return nil }
    self.image = image
    wrapper = bytes.word(at: Offset.wrapper)
    lookEntry = bytes.word(at: Offset.lookEntry)
    mailbox = address.offset(by: Offset.mailbox)
    let start = bytes.word(at: Offset.tables)
    let size = bytes.word(at: Offset.tablesSize)
    wasStarted = size > 0
    let isWholePages = (start | size) % UInt(Address.pageSize) == 0
    let isInRange = start > 0 && start < Address.limit && size < Address.limit
    tables = wasStarted && isWholePages && isInRange ? start..<start + size : nil
  }

  static func all(in images: [LoadedImage], memory: FrozenMemory) -> [AgentHeader] {
    images.compactMap { image in
      address(in: image).flatMap { memory.bytes(at: $0, count: Offset.size) }
        .flatMap { AgentHeader($0, in: image) }
    }
  }

  /// Whether the `malloc` that its image exports is the agent's, which only passes requests on.
  package var wrapsMalloc: Bool { image.export(named: "malloc")?.lowerBound == wrapper }
}
