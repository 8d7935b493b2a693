def after(response):
    return response
