import MortalImage
import MortalRuntime
import MortalSystem

/// Finds the objects that the optimiser has put among an image's variables, as it does with simple
/// singletons. They have a header that says that they are never freed, and no block.
enum StaticObjects {
  /// Returns those that involve the user's types, in address order.
  static func blocks(in process: FrozenProcess, catalog: inout ShapeCatalog) -> [Block] {
    let images = process.images.filter(\.hasUsersSwift)
    let variables = images.flatMap(process.writableRanges(of:)).merged()
    var blocks: [Block] = []
    for range in process.touchedParts(of: variables) {
      guard let bytes = process.memory.bytes(at: range.lowerBound, count: range.count) else {
        continue
      }
      for offset in stride(from: 0, to: bytes.count, by: 8) {
        let rest = bytes.slice(offset)
        let address = range.lowerBound.offset(by: offset)
        guard ObjectHeader.mayBeImmortal(rest), address >= blocks.last?.range.upperBound ?? 0,
          let header = ObjectHeader(rest, at: address, in: process.memory), header.strongCount == 0,
          catalog.reflection.kind(ofMetadata: header.metadata) == .class,
          let index = catalog.shape(of: rest, at: address)
        else { continue }
        let shape = catalog.shapes[index]
        let type = catalog.types[shape.type]
        if type.kind == .instance, type.involvesUser {
          blocks.append(Block(start: address, size: shape.size.roundedUp(to: 8)))
        }
      }
    }
    return blocks
  }
}
