import MortalImage

/// Swift's metadata points by 32-bit offsets, which need no relocation.
extension FrozenMemory {
  /// Follows an offset that counts from its own address. Zero points at nothing.
  package func relative(at address: Address) -> Address? {
    guard let offset = load(Int32.self, at: address), offset != 0 else { return nil }
    return address.offset(by: Int(offset))
  }

  /// Follows a relative pointer whose low bit says that it leads to a pointer.
  func indirectable(at address: Address) -> Address? {
    guard let target = relative(at: address) else { return nil }
    return target & 1 == 0 ? target : word(at: target - 1)
  }

  func relativeString(at address: Address) -> String? {
    relative(at: address).flatMap { string(at: $0) }
  }
}
