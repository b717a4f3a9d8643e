def free_slots(bookings, opens, closes):
    """The gaps between bookings within opening hours, as (start, end) in minutes."""
    bookings.sort()
    slots = []
    cursor = opens
    for start, end in bookings:
        if start > cursor:
            slots.append((cursor, start))
        cursor = end
    slots.append((cursor, closes))
    return slots
