import MortalProcess

extension FrozenMemory {
  /// Follows a 32-bit offset that counts from its own address. Zero points at nothing.
  func relative(at address: Address) -> Address? {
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

  func integer<Value: FixedWidthInteger & BitwiseCopyable>(
    _ type: Value.Type, at address: Address, plus offset: Int = 0
  ) -> Int? {
    load(type, at: address.offset(by: offset)).flatMap { Int(exactly: $0) }
  }
}
